classdef OctaveLibrary < keel.internal.Elementwise
    % Octave's own functions that do not expect an object. Some would give a wrong answer for a keel.Array, and others
    % would fail with no word of what to do. tests/toolbox/host_functions.m finds them.
    %
    % To MATLAB, whose library is another, the methods are a comment: only Octave ends one at the line with the hash.

    %{
    #}
    methods
        function tf = size_equal(varargin), tf = haveOneSize(varargin); end
        function n = nzmax(obj), n = numel(obj); end
        function n = sizeof(obj), n = numel(obj) * sizeof(cast(0, underlyingType(obj))) * (1 + iscomplex(obj)); end
        function tf = isgray(obj), tf = isgray(gather(obj)); end
        function tf = isind(obj), tf = isind(gather(obj)); end
        function tf = isindex(varargin), [varargin{:}] = gather(varargin{:}); tf = isindex(varargin{:}); end

        function [differ, varargout] = common_size(varargin)
            isOne = cellfun(@(value) numel(value) == 1, varargin);
            [differ, varargout] = deal(double(~haveOneSize(varargin(~isOne))), varargin);
            for i = find(isOne & ~differ & ~all(isOne))
                varargout{i} = repmat(varargin{i}, size(varargin{find(~isOne, 1)}));
            end
        end

        % These branch on an array, which Octave takes as false.
        function varargout = gmres(varargin), keel.internal.unsupported('gmres'); end
        function varargout = null(varargin), keel.internal.unsupported('null'); end
        function varargout = orth(varargin), keel.internal.unsupported('orth'); end

        % These take a keel.Array only in odd cases, which must go on working.
        function varargout = airy(varargin), varargout = keel.internal.viaHost('airy', varargin, nargout); end
        function varargout = arch_rnd(varargin), varargout = keel.internal.viaHost('arch_rnd', varargin, nargout); end
        function varargout = autoreg_matrix(varargin), varargout = keel.internal.viaHost('autoreg_matrix', varargin, nargout); end
        function varargout = bicg(varargin), varargout = keel.internal.viaHost('bicg', varargin, nargout); end
        function varargout = bicgstab(varargin), varargout = keel.internal.viaHost('bicgstab', varargin, nargout); end
        function varargout = bitcmp(varargin), varargout = keel.internal.viaHost('bitcmp', varargin, nargout); end
        function varargout = bitget(varargin), varargout = keel.internal.viaHost('bitget', varargin, nargout); end
        function varargout = bitset(varargin), varargout = keel.internal.viaHost('bitset', varargin, nargout); end
        function varargout = bweuler(varargin), varargout = keel.internal.viaHost('bweuler', varargin, nargout); end
        function varargout = bwfill(varargin), varargout = keel.internal.viaHost('bwfill', varargin, nargout); end
        function varargout = bwpack(varargin), varargout = keel.internal.viaHost('bwpack', varargin, nargout); end
        function varargout = bwselect(varargin), varargout = keel.internal.viaHost('bwselect', varargin, nargout); end
        function varargout = cgs(varargin), varargout = keel.internal.viaHost('cgs', varargin, nargout); end
        function varargout = colorgradient(varargin), varargout = keel.internal.viaHost('colorgradient', varargin, nargout); end
        function varargout = colperm(varargin), varargout = keel.internal.viaHost('colperm', varargin, nargout); end
        function varargout = compan(varargin), varargout = keel.internal.viaHost('compan', varargin, nargout); end
        function varargout = cond(varargin), varargout = keel.internal.viaHost('cond', varargin, nargout); end
        function varargout = condeig(varargin), varargout = keel.internal.viaHost('condeig', varargin, nargout); end
        function varargout = condest(varargin), varargout = keel.internal.viaHost('condest', varargin, nargout); end
        function varargout = corrcoef(varargin), varargout = keel.internal.viaHost('corrcoef', varargin, nargout); end
        function varargout = dec2base(varargin), varargout = keel.internal.viaHost('dec2base', varargin, nargout); end
        function varargout = dec2bin(varargin), varargout = keel.internal.viaHost('dec2bin', varargin, nargout); end
        function varargout = dec2hex(varargin), varargout = keel.internal.viaHost('dec2hex', varargin, nargout); end
        function varargout = delaunay(varargin), varargout = keel.internal.viaHost('delaunay', varargin, nargout); end
        function varargout = delaunayn(varargin), varargout = keel.internal.viaHost('delaunayn', varargin, nargout); end
        function varargout = dsearchn(varargin), varargout = keel.internal.viaHost('dsearchn', varargin, nargout); end
        function varargout = durbinlevinson(varargin), varargout = keel.internal.viaHost('durbinlevinson', varargin, nargout); end
        function varargout = eigs(varargin), varargout = keel.internal.viaHost('eigs', varargin, nargout); end
        function varargout = ellipj(varargin), varargout = keel.internal.viaHost('ellipj', varargin, nargout); end
        function varargout = ellipke(varargin), varargout = keel.internal.viaHost('ellipke', varargin, nargout); end
        function varargout = entropyfilt(varargin), varargout = keel.internal.viaHost('entropyfilt', varargin, nargout); end
        function varargout = fchcode(varargin), varargout = keel.internal.viaHost('fchcode', varargin, nargout); end
        function varargout = flag(varargin), varargout = keel.internal.viaHost('flag', varargin, nargout); end
        function varargout = gammainc(varargin), varargout = keel.internal.viaHost('gammainc', varargin, nargout); end
        function varargout = gray2ind(varargin), varargout = keel.internal.viaHost('gray2ind', varargin, nargout); end
        function varargout = gsvd(varargin), varargout = keel.internal.viaHost('gsvd', varargin, nargout); end
        function varargout = histeq(varargin), varargout = keel.internal.viaHost('histeq', varargin, nargout); end
        function varargout = hough_circle(varargin), varargout = keel.internal.viaHost('hough_circle', varargin, nargout); end
        function varargout = ifelse(varargin), varargout = keel.internal.viaHost('ifelse', varargin, nargout); end
        function varargout = imadjust(varargin), varargout = keel.internal.viaHost('imadjust', varargin, nargout); end
        function varargout = imapplymatrix(varargin), varargout = keel.internal.viaHost('imapplymatrix', varargin, nargout); end
        function varargout = imimposemin(varargin), varargout = keel.internal.viaHost('imimposemin', varargin, nargout); end
        function varargout = imlincomb(varargin), varargout = keel.internal.viaHost('imlincomb', varargin, nargout); end
        function varargout = imremap(varargin), varargout = keel.internal.viaHost('imremap', varargin, nargout); end
        function varargout = imshear(varargin), varargout = keel.internal.viaHost('imshear', varargin, nargout); end
        function varargout = isdefinite(varargin), varargout = keel.internal.viaHost('isdefinite', varargin, nargout); end
        function varargout = isprime(varargin), varargout = keel.internal.viaHost('isprime', varargin, nargout); end
        function varargout = isuniform(varargin), varargout = keel.internal.viaHost('isuniform', varargin, nargout); end
        function varargout = kendall(varargin), varargout = keel.internal.viaHost('kendall', varargin, nargout); end
        function varargout = krylov(varargin), varargout = keel.internal.viaHost('krylov', varargin, nargout); end
        function varargout = lines(varargin), varargout = keel.internal.viaHost('lines', varargin, nargout); end
        function varargout = logm(varargin), varargout = keel.internal.viaHost('logm', varargin, nargout); end
        function varargout = magic(varargin), varargout = keel.internal.viaHost('magic', varargin, nargout); end
        function varargout = merge(varargin), varargout = keel.internal.viaHost('merge', varargin, nargout); end
        function varargout = movstd(varargin), varargout = keel.internal.viaHost('movstd', varargin, nargout); end
        function varargout = movvar(varargin), varargout = keel.internal.viaHost('movvar', varargin, nargout); end
        function varargout = normest1(varargin), varargout = keel.internal.viaHost('normest1', varargin, nargout); end
        function varargout = num2cell(varargin), varargout = keel.internal.viaHost('num2cell', varargin, nargout); end
        function varargout = ocean(varargin), varargout = keel.internal.viaHost('ocean', varargin, nargout); end
        function varargout = ordeig(varargin), varargout = keel.internal.viaHost('ordeig', varargin, nargout); end
        function varargout = pcg(varargin), varargout = keel.internal.viaHost('pcg', varargin, nargout); end
        function varargout = pcr(varargin), varargout = keel.internal.viaHost('pcr', varargin, nargout); end
        function varargout = poly(varargin), varargout = keel.internal.viaHost('poly', varargin, nargout); end
        function varargout = powerset(varargin), varargout = keel.internal.viaHost('powerset', varargin, nargout); end
        function varargout = prism(varargin), varargout = keel.internal.viaHost('prism', varargin, nargout); end
        function varargout = psnr(varargin), varargout = keel.internal.viaHost('psnr', varargin, nargout); end
        function varargout = qz(varargin), varargout = keel.internal.viaHost('qz', varargin, nargout); end
        function varargout = rangefilt(varargin), varargout = keel.internal.viaHost('rangefilt', varargin, nargout); end
        function varargout = ranks(varargin), varargout = keel.internal.viaHost('ranks', varargin, nargout); end
        function varargout = rat(varargin), varargout = keel.internal.viaHost('rat', varargin, nargout); end
        function varargout = rats(varargin), varargout = keel.internal.viaHost('rats', varargin, nargout); end
        function varargout = residue(varargin), varargout = keel.internal.viaHost('residue', varargin, nargout); end
        function varargout = rgb2hsv(varargin), varargout = keel.internal.viaHost('rgb2hsv', varargin, nargout); end
        function varargout = roots(varargin), varargout = keel.internal.viaHost('roots', varargin, nargout); end
        function varargout = setdiff(varargin), varargout = keel.internal.viaHost('setdiff', varargin, nargout); end
        function varargout = sinc(varargin), varargout = keel.internal.viaHost('sinc', varargin, nargout); end
        function varargout = sinetone(varargin), varargout = keel.internal.viaHost('sinetone', varargin, nargout); end
        function varargout = spaugment(varargin), varargout = keel.internal.viaHost('spaugment', varargin, nargout); end
        function varargout = spearman(varargin), varargout = keel.internal.viaHost('spearman', varargin, nargout); end
        function varargout = spline(varargin), varargout = keel.internal.viaHost('spline', varargin, nargout); end
        function varargout = stdfilt(varargin), varargout = keel.internal.viaHost('stdfilt', varargin, nargout); end
        function varargout = strncmp(varargin), varargout = keel.internal.viaHost('strncmp', varargin, nargout); end
        function varargout = strncmpi(varargin), varargout = keel.internal.viaHost('strncmpi', varargin, nargout); end
        function varargout = svds(varargin), varargout = keel.internal.viaHost('svds', varargin, nargout); end
        function varargout = swapbytes(varargin), varargout = keel.internal.viaHost('swapbytes', varargin, nargout); end
        function varargout = sylvester(varargin), varargout = keel.internal.viaHost('sylvester', varargin, nargout); end
        function varargout = tfqmr(varargin), varargout = keel.internal.viaHost('tfqmr', varargin, nargout); end
        function varargout = tsearchn(varargin), varargout = keel.internal.viaHost('tsearchn', varargin, nargout); end
        function varargout = uniquetol(varargin), varargout = keel.internal.viaHost('uniquetol', varargin, nargout); end
        function varargout = vec(varargin), varargout = keel.internal.viaHost('vec', varargin, nargout); end
        function varargout = wiener2(varargin), varargout = keel.internal.viaHost('wiener2', varargin, nargout); end
        function varargout = yulewalker(varargin), varargout = keel.internal.viaHost('yulewalker', varargin, nargout); end

        function varargout = accumdim(varargin), keel.internal.unsupported('accumdim'); end
        function varargout = applylut(varargin), keel.internal.unsupported('applylut'); end
        function varargout = arch_fit(varargin), keel.internal.unsupported('arch_fit'); end
        function varargout = arg(varargin), keel.internal.unsupported('arg'); end
        function varargout = balance(varargin), keel.internal.unsupported('balance'); end
        function varargout = base64_decode(varargin), keel.internal.unsupported('base64_decode'); end
        function varargout = base64_encode(varargin), keel.internal.unsupported('base64_encode'); end
        function varargout = besselh(varargin), keel.internal.unsupported('besselh'); end
        function varargout = besseli(varargin), keel.internal.unsupported('besseli'); end
        function varargout = besselj(varargin), keel.internal.unsupported('besselj'); end
        function varargout = besselk(varargin), keel.internal.unsupported('besselk'); end
        function varargout = bessely(varargin), keel.internal.unsupported('bessely'); end
        function varargout = bestblk(varargin), keel.internal.unsupported('bestblk'); end
        function varargout = betainc(varargin), keel.internal.unsupported('betainc'); end
        function varargout = betaincinv(varargin), keel.internal.unsupported('betaincinv'); end
        function varargout = bincoeff(varargin), keel.internal.unsupported('bincoeff'); end
        function varargout = bitunpack(varargin), keel.internal.unsupported('bitunpack'); end
        function varargout = blanks(varargin), keel.internal.unsupported('blanks'); end
        function varargout = blkdiag(varargin), keel.internal.unsupported('blkdiag'); end
        function varargout = blkmm(varargin), keel.internal.unsupported('blkmm'); end
        function varargout = bwconncomp(varargin), keel.internal.unsupported('bwconncomp'); end
        function varargout = bwlabeln(varargin), keel.internal.unsupported('bwlabeln'); end
        function varargout = cbrt(varargin), keel.internal.unsupported('cbrt'); end
        function varargout = cell(varargin), keel.internal.unsupported('cell'); end
        function varargout = cellslices(varargin), keel.internal.unsupported('cellslices'); end
        function varargout = char(varargin), keel.internal.unsupported('char'); end
        function varargout = checkerboard(varargin), keel.internal.unsupported('checkerboard'); end
        function varargout = chol2inv(varargin), keel.internal.unsupported('chol2inv'); end
        function varargout = choldelete(varargin), keel.internal.unsupported('choldelete'); end
        function varargout = cholinv(varargin), keel.internal.unsupported('cholinv'); end
        function varargout = cholshift(varargin), keel.internal.unsupported('cholshift'); end
        function varargout = cholupdate(varargin), keel.internal.unsupported('cholupdate'); end
        function varargout = cmunique(varargin), keel.internal.unsupported('cmunique'); end
        function varargout = colorangle(varargin), keel.internal.unsupported('colorangle'); end
        function varargout = commutation_matrix(varargin), keel.internal.unsupported('commutation_matrix'); end
        function varargout = conndef(varargin), keel.internal.unsupported('conndef'); end
        function varargout = convhull(varargin), keel.internal.unsupported('convhull'); end
        function varargout = cosint(varargin), keel.internal.unsupported('cosint'); end
        function varargout = curl(varargin), keel.internal.unsupported('curl'); end
        function varargout = dawson(varargin), keel.internal.unsupported('dawson'); end
        function varargout = deconvwnr(varargin), keel.internal.unsupported('deconvwnr'); end
        function varargout = discrete_cdf(varargin), keel.internal.unsupported('discrete_cdf'); end
        function varargout = discrete_inv(varargin), keel.internal.unsupported('discrete_inv'); end
        function varargout = discrete_pdf(varargin), keel.internal.unsupported('discrete_pdf'); end
        function varargout = divergence(varargin), keel.internal.unsupported('divergence'); end
        function varargout = duplication_matrix(varargin), keel.internal.unsupported('duplication_matrix'); end
        function varargout = e(varargin), keel.internal.unsupported('e'); end
        function varargout = edgetaper(varargin), keel.internal.unsupported('edgetaper'); end
        function varargout = empirical_cdf(varargin), keel.internal.unsupported('empirical_cdf'); end
        function varargout = empirical_inv(varargin), keel.internal.unsupported('empirical_inv'); end
        function varargout = erfi(varargin), keel.internal.unsupported('erfi'); end
        function varargout = expint(varargin), keel.internal.unsupported('expint'); end
        function varargout = fftconv2(varargin), keel.internal.unsupported('fftconv2'); end
        function varargout = fftfilt(varargin), keel.internal.unsupported('fftfilt'); end
        function varargout = flintmax(varargin), keel.internal.unsupported('flintmax'); end
        function varargout = gammaincinv(varargin), keel.internal.unsupported('gammaincinv'); end
        function varargout = gcd(varargin), keel.internal.unsupported('gcd'); end
        function varargout = getrangefromclass(varargin), keel.internal.unsupported('getrangefromclass'); end
        function varargout = givens(varargin), keel.internal.unsupported('givens'); end
        function varargout = grayslice(varargin), keel.internal.unsupported('grayslice'); end
        function varargout = hess(varargin), keel.internal.unsupported('hess'); end
        function varargout = hough(varargin), keel.internal.unsupported('hough'); end
        function varargout = hough_line(varargin), keel.internal.unsupported('hough_line'); end
        function varargout = I(varargin), keel.internal.unsupported('I'); end
        function varargout = houghpeaks(varargin), keel.internal.unsupported('houghpeaks'); end
        function varargout = i(varargin), keel.internal.unsupported('i'); end
        function varargout = imattributes(varargin), keel.internal.unsupported('imattributes'); end
        function varargout = imfindcircles(varargin), keel.internal.unsupported('imfindcircles'); end
        function varargout = immse(varargin), keel.internal.unsupported('immse'); end
        function varargout = imquantize(varargin), keel.internal.unsupported('imquantize'); end
        function varargout = imsharpen(varargin), keel.internal.unsupported('imsharpen'); end
        function varargout = imsmooth(varargin), keel.internal.unsupported('imsmooth'); end
        function varargout = interpft(varargin), keel.internal.unsupported('interpft'); end
        function varargout = intmax(varargin), keel.internal.unsupported('intmax'); end
        function varargout = intmin(varargin), keel.internal.unsupported('intmin'); end
        function varargout = inverse(varargin), keel.internal.unsupported('inverse'); end
        function varargout = isalnum(varargin), keel.internal.unsupported('isalnum'); end
        function varargout = isalpha(varargin), keel.internal.unsupported('isalpha'); end
        function varargout = isascii(varargin), keel.internal.unsupported('isascii'); end
        function varargout = iscntrl(varargin), keel.internal.unsupported('iscntrl'); end
        function varargout = isdigit(varargin), keel.internal.unsupported('isdigit'); end
        function varargout = isgraph(varargin), keel.internal.unsupported('isgraph'); end
        function varargout = islower(varargin), keel.internal.unsupported('islower'); end
        function varargout = isna(varargin), keel.internal.unsupported('isna'); end
        function varargout = isprint(varargin), keel.internal.unsupported('isprint'); end
        function varargout = ispunct(varargin), keel.internal.unsupported('ispunct'); end
        function varargout = issorted(varargin), keel.internal.unsupported('issorted'); end
        function varargout = isspace(varargin), keel.internal.unsupported('isspace'); end
        function varargout = isupper(varargin), keel.internal.unsupported('isupper'); end
        function varargout = isxdigit(varargin), keel.internal.unsupported('isxdigit'); end
        function varargout = J(varargin), keel.internal.unsupported('J'); end
        function varargout = j(varargin), keel.internal.unsupported('j'); end
        function varargout = lab2double(varargin), keel.internal.unsupported('lab2double'); end
        function varargout = lab2rgb(varargin), keel.internal.unsupported('lab2rgb'); end
        function varargout = lab2single(varargin), keel.internal.unsupported('lab2single'); end
        function varargout = lab2uint16(varargin), keel.internal.unsupported('lab2uint16'); end
        function varargout = lab2uint8(varargin), keel.internal.unsupported('lab2uint8'); end
        function varargout = lcm(varargin), keel.internal.unsupported('lcm'); end
        function varargout = lgamma(varargin), keel.internal.unsupported('lgamma'); end
        function varargout = list_in_columns(varargin), keel.internal.unsupported('list_in_columns'); end
        function varargout = lookup(varargin), keel.internal.unsupported('lookup'); end
        function varargout = lower(varargin), keel.internal.unsupported('lower'); end
        function varargout = mgorth(varargin), keel.internal.unsupported('mgorth'); end
        function varargout = movmad(varargin), keel.internal.unsupported('movmad'); end
        function varargout = movmax(varargin), keel.internal.unsupported('movmax'); end
        function varargout = movmedian(varargin), keel.internal.unsupported('movmedian'); end
        function varargout = movmin(varargin), keel.internal.unsupported('movmin'); end
        function varargout = movprod(varargin), keel.internal.unsupported('movprod'); end
        function varargout = NA(varargin), keel.internal.unsupported('NA'); end
        function varargout = native2unicode(varargin), keel.internal.unsupported('native2unicode'); end
        function varargout = nth_element(varargin), keel.internal.unsupported('nth_element'); end
        function varargout = ntsc2rgb(varargin), keel.internal.unsupported('ntsc2rgb'); end
        function varargout = num2hex(varargin), keel.internal.unsupported('num2hex'); end
        function varargout = ordfilt2(varargin), keel.internal.unsupported('ordfilt2'); end
        function varargout = ordfiltn(varargin), keel.internal.unsupported('ordfiltn'); end
        function varargout = pascal(varargin), keel.internal.unsupported('pascal'); end
        function varargout = pchip(varargin), keel.internal.unsupported('pchip'); end
        function varargout = pi(varargin), keel.internal.unsupported('pi'); end
        function varargout = polyeig(varargin), keel.internal.unsupported('polyeig'); end
        function varargout = polyfit(varargin), keel.internal.unsupported('polyfit'); end
        function varargout = primes(varargin), keel.internal.unsupported('primes'); end
        function varargout = psi(varargin), keel.internal.unsupported('psi'); end
        function varargout = qmr(varargin), keel.internal.unsupported('qmr'); end
        function varargout = rande(varargin), keel.internal.unsupported('rande'); end
        function varargout = randg(varargin), keel.internal.unsupported('randg'); end
        function varargout = randp(varargin), keel.internal.unsupported('randp'); end
        function varargout = randperm(varargin), keel.internal.unsupported('randperm'); end
        function varargout = rcond(varargin), keel.internal.unsupported('rcond'); end
        function varargout = realmax(varargin), keel.internal.unsupported('realmax'); end
        function varargout = realmin(varargin), keel.internal.unsupported('realmin'); end
        function varargout = resize(varargin), keel.internal.unsupported('resize'); end
        function varargout = rgb2lab(varargin), keel.internal.unsupported('rgb2lab'); end
        function varargout = rgb2ntsc(varargin), keel.internal.unsupported('rgb2ntsc'); end
        function varargout = rgb2xyz(varargin), keel.internal.unsupported('rgb2xyz'); end
        function varargout = rgb2ycbcr(varargin), keel.internal.unsupported('rgb2ycbcr'); end
        function varargout = rotx(varargin), keel.internal.unsupported('rotx'); end
        function varargout = roty(varargin), keel.internal.unsupported('roty'); end
        function varargout = rotz(varargin), keel.internal.unsupported('rotz'); end
        function varargout = roundb(varargin), keel.internal.unsupported('roundb'); end
        function varargout = rsf2csf(varargin), keel.internal.unsupported('rsf2csf'); end
        function varargout = run_count(varargin), keel.internal.unsupported('run_count'); end
        function varargout = schur(varargin), keel.internal.unsupported('schur'); end
        function varargout = signbit(varargin), keel.internal.unsupported('signbit'); end
        function varargout = sinint(varargin), keel.internal.unsupported('sinint'); end
        function varargout = spalloc(varargin), keel.internal.unsupported('spalloc'); end
        function varargout = splinefit(varargin), keel.internal.unsupported('splinefit'); end
        function varargout = sqrtm(varargin), keel.internal.unsupported('sqrtm'); end
        function varargout = statistics(varargin), keel.internal.unsupported('statistics'); end
        function varargout = strcat(varargin), keel.internal.unsupported('strcat'); end
        function varargout = strvcat(varargin), keel.internal.unsupported('strvcat'); end
        function varargout = sumsq(varargin), keel.internal.unsupported('sumsq'); end
        function varargout = tolower(varargin), keel.internal.unsupported('tolower'); end
        function varargout = toupper(varargin), keel.internal.unsupported('toupper'); end
        function varargout = treelayout(varargin), keel.internal.unsupported('treelayout'); end
        function varargout = unicode_idx(varargin), keel.internal.unsupported('unicode_idx'); end
        function varargout = upper(varargin), keel.internal.unsupported('upper'); end
        function varargout = vander(varargin), keel.internal.unsupported('vander'); end
        function varargout = wavelength2rgb(varargin), keel.internal.unsupported('wavelength2rgb'); end
        function varargout = xyz2rgb(varargin), keel.internal.unsupported('xyz2rgb'); end
        function varargout = ycbcr2rgb(varargin), keel.internal.unsupported('ycbcr2rgb'); end
    end
    %}
end

function tf = haveOneSize(values)
    tf = all(cellfun(@(value) isequal(size(value), size(values{1})), values));
end
